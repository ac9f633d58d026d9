fortran_probe_sources = \
    harness/model/functions.txt \
    plugins/pmpi/fortran/build-probes \
    plugins/pmpi/fortran/calls.awk \
    plugins/pmpi/fortran/facts.awk \
    plugins/pmpi/fortran/program.F90 \
    plugins/pmpi/fortran/sentinels.inc \
    plugins/pmpi/fortran/wrapper.F90
EXTRA_DIST += $(fortran_probe_sources)

if IN_TARGET
plugins_pmpi_la_SOURCES += \
    plugins/pmpi/fortran/probes.cpp \
    plugins/pmpi/fortran/probes.hpp \
    plugins/pmpi/fortran/program.cpp \
    plugins/pmpi/fortran/program.hpp \
    plugins/pmpi/fortran/twins.cpp \
    plugins/pmpi/fortran/under_tool.cpp \
    plugins/pmpi/fortran/wrapper.cpp

.PHONY: install-fortran-probes uninstall-fortran-probes
if HAVE_FORTRAN
## What does not build is for the plugin to judge, so it leaves its log and no error.
fortran_probes = plugins/pmpi/fortran
fortran_stamps = $(fortran_probes)/mpif_h.built $(fortran_probes)/mpi.built $(fortran_probes)/mpi_f08.built
ALL_LOCAL += $(fortran_stamps)
$(fortran_stamps): $(fortran_probe_sources) mpifort
	$(AM_V_GEN)$(srcdir)/plugins/pmpi/fortran/build-probes $(@D) $(@F:.built=) ./mpifort && touch $@
CLEANFILES += $(fortran_stamps) $(fortran_probes)/mpi*-*

INSTALL_LOCAL += install-fortran-probes
UNINSTALL_LOCAL += uninstall-fortran-probes
install-fortran-probes:
	$(MKDIR_P) '$(DESTDIR)$(pmpidir)/fortran'
	$(INSTALL_DATA) $(fortran_probes)/mpi*-* '$(DESTDIR)$(pmpidir)/fortran'
uninstall-fortran-probes:
	rm -rf '$(DESTDIR)$(pmpidir)/fortran'
endif
endif
