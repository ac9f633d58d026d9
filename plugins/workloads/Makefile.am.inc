## No plugin: the traffic that the plugins for counters, pvars and events share.
EXTRA_DIST += fixtures/counters

if IN_TARGET
noinst_LTLIBRARIES += libworkloads.la
libworkloads_la_SOURCES = \
    plugins/workloads/arrival.cpp \
    plugins/workloads/catalogue.cpp \
    plugins/workloads/catalogue.hpp \
    plugins/workloads/collectives.cpp \
    plugins/workloads/files.cpp \
    plugins/workloads/meter.cpp \
    plugins/workloads/meter.hpp \
    plugins/workloads/objects.cpp \
    plugins/workloads/one_sided.cpp \
    plugins/workloads/point_to_point.cpp \
    plugins/workloads/stage.cpp \
    plugins/workloads/stage.hpp \
    plugins/workloads/workload.hpp
libworkloads_la_LIBADD = $(top)/libtraffic.la
endif
