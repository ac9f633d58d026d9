EXTRA_DIST += plugins/pmpi/fortran.F90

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
    plugins/pmpi/fortran.cpp \
    plugins/pmpi/interceptor.hpp \
    $(pmpi_call_sources)
plugins_pmpi_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_pmpi_la_LIBADD = plugins/libshared.la libfunctions.la $(PLUGIN_LIBS)

pmpidir = $(plugindir)/pmpi
pmpi_LTLIBRARIES = plugins/pmpi/interceptor.la plugins/pmpi/partial-interceptor.la
plugins_pmpi_interceptor_la_SOURCES = plugins/pmpi/interceptor.cpp plugins/pmpi/wrapper.hpp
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

.PHONY: install-fortran-probes uninstall-fortran-probes
if HAVE_FORTRAN
## What does not build is for the plugin to judge, so it leaves its log and no error.
ALL_LOCAL += plugins/pmpi/fortran/built
plugins/pmpi/fortran/built: plugins/pmpi/fortran.F90
	$(AM_V_GEN)rm -rf $(@D) && $(MKDIR_P) $(@D) && for method in 1:mpif_h 2:mpi 3:mpi_f08; do \
	    for form in PLAIN:plain SHIFTED:shifted; do \
	        module=$(@D)/$${method#*:}-$${form#*:}.so; \
	        ./mpifort -shared -fPIC -w -DMETHOD=$${method%:*} -D$${form%:*} -Wl,--no-undefined \
	            $(srcdir)/plugins/pmpi/fortran.F90 -o $$module >$$module.log 2>&1 || rm -f $$module; \
	    done; \
	done && touch $@
CLEANFILES += plugins/pmpi/fortran/*

INSTALL_LOCAL += install-fortran-probes
UNINSTALL_LOCAL += uninstall-fortran-probes
install-fortran-probes:
	$(MKDIR_P) '$(DESTDIR)$(pmpidir)/fortran'
	$(INSTALL_DATA) plugins/pmpi/fortran/*.so* '$(DESTDIR)$(pmpidir)/fortran'
uninstall-fortran-probes:
	rm -rf '$(DESTDIR)$(pmpidir)/fortran'
endif
endif
