## No plugin: the workloads that the plugins for counters, pvars, events and the profiling interface share.
EXTRA_DIST += fixtures/counters plugins/workloads/list-functions plugins/workloads/list-functions.awk

if IN_TARGET
noinst_LTLIBRARIES += libworkloads.la libfunctions.la
libworkloads_la_SOURCES = \
    plugins/workloads/arrival.cpp \
    plugins/workloads/catalogue.cpp \
    plugins/workloads/catalogue.hpp \
    plugins/workloads/collective_call.cpp \
    plugins/workloads/collective_call.hpp \
    plugins/workloads/collectives.cpp \
    plugins/workloads/completion.cpp \
    plugins/workloads/errors_return.hpp \
    plugins/workloads/files.cpp \
    plugins/workloads/files.hpp \
    plugins/workloads/integers.hpp \
    plugins/workloads/meter.cpp \
    plugins/workloads/meter.hpp \
    plugins/workloads/objects.cpp \
    plugins/workloads/one_sided.cpp \
    plugins/workloads/point_to_point.cpp \
    plugins/workloads/router.hpp \
    plugins/workloads/routing.cpp \
    plugins/workloads/routing.hpp \
    plugins/workloads/stage.cpp \
    plugins/workloads/stage.hpp \
    plugins/workloads/workload.hpp
libworkloads_la_LIBADD = $(top)/libtraffic.la

## Apart, so that the plugins that only need traffic do not load it.
libfunctions_la_SOURCES = \
    plugins/workloads/functions/attributes.cpp \
    plugins/workloads/functions/conversions.cpp \
    plugins/workloads/functions/environment.cpp \
    plugins/workloads/functions/errors.cpp \
    plugins/workloads/functions/events.cpp \
    plugins/workloads/functions/file_calls.cpp \
    plugins/workloads/functions/groups.cpp \
    plugins/workloads/functions/info.cpp \
    plugins/workloads/functions/lists.hpp \
    plugins/workloads/functions/messages.cpp \
    plugins/workloads/functions/operations.cpp \
    plugins/workloads/functions/requests.cpp \
    plugins/workloads/functions/sessions.cpp \
    plugins/workloads/functions/tool_text.hpp \
    plugins/workloads/functions/topologies.cpp \
    plugins/workloads/functions/type_constructors.cpp \
    plugins/workloads/functions/type_queries.cpp \
    plugins/workloads/functions/variables.cpp \
    plugins/workloads/functions/whole_catalogue.cpp \
    plugins/workloads/functions/whole_catalogue.hpp \
    plugins/workloads/functions/windows.cpp
libfunctions_la_LIBADD = libworkloads.la

## Like the SDK's, these are probed by every make, and replaced only when they differ.
BUILT_SOURCES += include/workload-functions.hpp include/wrapped-functions.hpp
list_functions = $(MKDIR_P) $(@D) && $(srcdir)/plugins/workloads/list-functions $$what $(CXX) $(CPPFLAGS) >$@.new && \
    if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
include/workload-functions.hpp: probe-again
	@what=objects; $(list_functions)
include/wrapped-functions.hpp: probe-again
	@what=wrappers; $(list_functions)
endif
