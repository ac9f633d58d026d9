if IN_TARGET
plugin_LTLIBRARIES += plugins/pml-monitoring.la
plugins_pml_monitoring_la_SOURCES = \
    plugins/pml-monitoring/compare.cpp \
    plugins/pml-monitoring/compare.hpp \
    plugins/pml-monitoring/groups.cpp \
    plugins/pml-monitoring/groups.hpp \
    plugins/pml-monitoring/plugin.cpp \
    plugins/pml-monitoring/prof_cases.cpp \
    plugins/pml-monitoring/profiler_cases.cpp
plugins_pml_monitoring_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_pml_monitoring_la_LIBADD = libworkloads.la $(PLUGIN_LIBS) -ldl
endif
