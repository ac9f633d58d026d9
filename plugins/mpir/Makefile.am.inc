if IN_TARGET
plugin_LTLIBRARIES += plugins/mpir.la
plugins_mpir_la_SOURCES = plugins/mpir/plugin.cpp
plugins_mpir_la_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
plugins_mpir_la_LDFLAGS = $(MODULE_LDFLAGS) $(PMIX_LIBS)
plugins_mpir_la_LIBADD = $(top)/libmpir.la $(top)/libdebugger.la $(PLUGIN_LIBS)
if HAVE_PMIX
plugins_mpir_la_SOURCES += \
    plugins/mpir/pmix_cases.cpp \
    plugins/mpir/pmix_tool.cpp \
    plugins/mpir/pmix_tool.hpp \
    plugins/mpir/pmix_visit.cpp \
    plugins/mpir/pmix_visit.hpp
else
plugins_mpir_la_SOURCES += plugins/mpir/without_pmix.cpp
endif

target_PROGRAMS += mpir-debuggee mpir-second-debuggee mpir-hold
mpir_debuggee_SOURCES = plugins/mpir/debuggee.cpp
mpir_second_debuggee_SOURCES = $(mpir_debuggee_SOURCES)
mpir_hold_SOURCES = plugins/mpir/hold.c
else
noinst_LTLIBRARIES += libmpir.la
libmpir_la_SOURCES = \
    plugins/mpir/cases.hpp \
    plugins/mpir/job.cpp \
    plugins/mpir/job.hpp \
    plugins/mpir/mpir_cases.cpp \
    plugins/mpir/shapes.cpp \
    plugins/mpir/shapes.hpp \
    plugins/mpir/starter.cpp \
    plugins/mpir/starter.hpp \
    plugins/mpir/table.cpp \
    plugins/mpir/table.hpp
libmpir_la_CPPFLAGS = $(SDK_CPPFLAGS)
endif
