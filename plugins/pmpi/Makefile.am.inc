pmpi_call_sources = \
    plugins/pmpi/calls/both_names.cpp \
    plugins/pmpi/calls/culprits.cpp \
    plugins/pmpi/calls/culprits.hpp \
    plugins/pmpi/calls/entry_points.cpp \
    plugins/pmpi/calls/entry_points.hpp \
    plugins/pmpi/calls/family_cases.hpp \
    plugins/pmpi/calls/intercepted.cpp \
    plugins/pmpi/calls/sightings.cpp \
    plugins/pmpi/calls/sightings.hpp \
    plugins/pmpi/calls/start_and_end.cpp \
    plugins/pmpi/calls/survey.cpp \
    plugins/pmpi/calls/tool_cases.hpp \
    plugins/pmpi/calls/trial.cpp \
    plugins/pmpi/calls/trial.hpp \
    plugins/pmpi/calls/under_tool.cpp

if IN_TARGET
plugin_LTLIBRARIES += plugins/pmpi.la
plugins_pmpi_la_SOURCES = \
    plugins/pmpi/plugin.cpp \
    plugins/pmpi/behaviour.cpp \
    plugins/pmpi/interceptor.hpp \
    $(pmpi_call_sources)
plugins_pmpi_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_pmpi_la_LIBADD = libcommon.la libfunctions.la $(PLUGIN_LIBS)

pmpidir = $(plugindir)/pmpi
pmpi_LTLIBRARIES = plugins/pmpi/interceptor.la plugins/pmpi/partial-interceptor.la
plugins_pmpi_interceptor_la_SOURCES = plugins/pmpi/interceptor.cpp
plugins_pmpi_interceptor_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_pmpi_partial_interceptor_la_SOURCES = $(plugins_pmpi_interceptor_la_SOURCES)
plugins_pmpi_partial_interceptor_la_CPPFLAGS = $(AM_CPPFLAGS) -DMPITCHECK_FEW_FUNCTIONS
plugins_pmpi_partial_interceptor_la_LDFLAGS = $(MODULE_LDFLAGS)

## The cases of behaviour.cpp call these through the partial interceptor, and others past it.
few_functions = Init_thread|Comm_rank|Isend|Recv|Send|Barrier|Allreduce|Type_size
few_tool_functions = T_init_thread|T_finalize|T_cvar_get_num|T_pvar_session_create
BUILT_SOURCES += include/few-wrapped-functions.hpp
include/few-wrapped-functions.hpp: include/wrapped-functions.hpp
	$(AM_V_GEN)grep -E '^WRAPPER.MPI_($(few_functions)|$(few_tool_functions)),' include/wrapped-functions.hpp >$@
endif

include plugins/pmpi/abi/Makefile.am.inc
include plugins/pmpi/fortran/Makefile.am.inc
