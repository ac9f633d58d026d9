## No plugin: what spc-counter and pml-monitoring share.
EXTRA_DIST += fixtures/counters

if IN_TARGET
noinst_LTLIBRARIES += libworkloads.la
libworkloads_la_SOURCES = \
    plugins/workloads/collectives.cpp \
    plugins/workloads/meter.cpp \
    plugins/workloads/meter.hpp \
    plugins/workloads/one_sided.cpp \
    plugins/workloads/point_to_point.cpp \
    plugins/workloads/stage.cpp \
    plugins/workloads/stage.hpp \
    plugins/workloads/workload.hpp
libworkloads_la_LIBADD = $(top)/libtraffic.la
endif
