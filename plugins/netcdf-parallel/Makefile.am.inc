EXTRA_DIST += m4/find-io

if HAVE_IO
plugin_LTLIBRARIES += plugins/netcdf-parallel.la
plugins_netcdf_parallel_la_SOURCES = \
    plugins/netcdf-parallel/cases.cpp \
    plugins/netcdf-parallel/choices.cpp \
    plugins/netcdf-parallel/choices.hpp \
    plugins/netcdf-parallel/damage.cpp \
    plugins/netcdf-parallel/damage.hpp \
    plugins/netcdf-parallel/dataset.cpp \
    plugins/netcdf-parallel/dataset.hpp \
    plugins/netcdf-parallel/hints.cpp \
    plugins/netcdf-parallel/hints.hpp \
    plugins/netcdf-parallel/io_counter.hpp \
    plugins/netcdf-parallel/layout.cpp \
    plugins/netcdf-parallel/layout.hpp \
    plugins/netcdf-parallel/measured_trip.cpp \
    plugins/netcdf-parallel/measured_trip.hpp \
    plugins/netcdf-parallel/mpiio_dataset.cpp \
    plugins/netcdf-parallel/reads.cpp \
    plugins/netcdf-parallel/reads.hpp \
    plugins/netcdf-parallel/round_trip.cpp \
    plugins/netcdf-parallel/round_trip.hpp \
    plugins/netcdf-parallel/sweeps.cpp \
    plugins/netcdf-parallel/sweeps.hpp \
    plugins/netcdf-parallel/team.cpp \
    plugins/netcdf-parallel/team.hpp \
    plugins/netcdf-parallel/workspace.cpp \
    plugins/netcdf-parallel/workspace.hpp
if HAVE_NETCDF
plugins_netcdf_parallel_la_SOURCES += \
    plugins/netcdf-parallel/misuse.cpp \
    plugins/netcdf-parallel/netcdf_calls.cpp \
    plugins/netcdf-parallel/netcdf_calls.hpp \
    plugins/netcdf-parallel/netcdf_dataset.cpp
endif
if HAVE_HDF5
plugins_netcdf_parallel_la_SOURCES += plugins/netcdf-parallel/hdf5_dataset.cpp
endif
plugins_netcdf_parallel_la_CPPFLAGS = $(AM_CPPFLAGS) $(NETCDF_CFLAGS) $(HDF5_CFLAGS)
plugins_netcdf_parallel_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_netcdf_parallel_la_LIBADD = libtimeline.la $(NETCDF_LIBS) $(HDF5_LIBS) $(PLUGIN_LIBS) -ldl

target_LTLIBRARIES += io-counter.la
io_counter_la_SOURCES = plugins/netcdf-parallel/io_counter.cpp plugins/netcdf-parallel/io_counter.hpp
io_counter_la_LDFLAGS = $(MODULE_LDFLAGS)
endif
