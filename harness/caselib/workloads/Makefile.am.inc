## The workloads that the plugins for counters, pvars, events and the profiling interface share.
EXTRA_DIST += fixtures/counters harness/caselib/workloads/list-functions harness/caselib/workloads/list-functions.awk

if IN_TARGET
noinst_LTLIBRARIES += libworkloads.la libfunctions.la
libworkloads_la_SOURCES = \
    harness/caselib/workloads/arrival.cpp \
    harness/caselib/workloads/catalogue.cpp \
    harness/caselib/workloads/catalogue.hpp \
    harness/caselib/workloads/collective_call.cpp \
    harness/caselib/workloads/collective_call.hpp \
    harness/caselib/workloads/collective_table.hpp \
    harness/caselib/workloads/collectives.cpp \
    harness/caselib/workloads/completion.cpp \
    harness/caselib/workloads/errors_return.hpp \
    harness/caselib/workloads/files.cpp \
    harness/caselib/workloads/files.hpp \
    harness/caselib/workloads/integers.hpp \
    harness/caselib/workloads/meter.cpp \
    harness/caselib/workloads/meter.hpp \
    harness/caselib/workloads/objects.cpp \
    harness/caselib/workloads/one_sided.cpp \
    harness/caselib/workloads/point_to_point.cpp \
    harness/caselib/workloads/router.hpp \
    harness/caselib/workloads/routing.cpp \
    harness/caselib/workloads/routing.hpp \
    harness/caselib/workloads/participant.cpp \
    harness/caselib/workloads/participant.hpp \
    harness/caselib/workloads/workload.hpp
libworkloads_la_LIBADD = $(top)/libtraffic.la

## Apart, so that the plugins that only need traffic do not load it.
libfunctions_la_SOURCES = \
    harness/caselib/workloads/functions/attributes.cpp \
    harness/caselib/workloads/functions/conversions.cpp \
    harness/caselib/workloads/functions/environment.cpp \
    harness/caselib/workloads/functions/errors.cpp \
    harness/caselib/workloads/functions/events.cpp \
    harness/caselib/workloads/functions/file_calls.cpp \
    harness/caselib/workloads/functions/groups.cpp \
    harness/caselib/workloads/functions/info.cpp \
    harness/caselib/workloads/functions/lists.hpp \
    harness/caselib/workloads/functions/messages.cpp \
    harness/caselib/workloads/functions/operations.cpp \
    harness/caselib/workloads/functions/requests.cpp \
    harness/caselib/workloads/functions/sessions.cpp \
    harness/caselib/workloads/functions/tool_text.hpp \
    harness/caselib/workloads/functions/topologies.cpp \
    harness/caselib/workloads/functions/twists.cpp \
    harness/caselib/workloads/functions/twists.hpp \
    harness/caselib/workloads/functions/type_constructors.cpp \
    harness/caselib/workloads/functions/type_queries.cpp \
    harness/caselib/workloads/functions/unfriendly_collectives.cpp \
    harness/caselib/workloads/functions/unfriendly_messages.cpp \
    harness/caselib/workloads/functions/variables.cpp \
    harness/caselib/workloads/functions/whole_catalogue.cpp \
    harness/caselib/workloads/functions/whole_catalogue.hpp \
    harness/caselib/workloads/functions/windows.cpp
libfunctions_la_LIBADD = libworkloads.la

## Like the SDK's, these are probed by every make, and replaced only when they differ.
BUILT_SOURCES += include/workload-functions.hpp include/wrapped-functions.hpp
list_functions = $(MKDIR_P) $(@D) && $(srcdir)/harness/caselib/workloads/list-functions $$what $(CXX) $(CPPFLAGS) >$@.new && \
    if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
include/workload-functions.hpp: probe-again
	@what=objects; $(list_functions)
include/wrapped-functions.hpp: probe-again
	@what=wrappers; $(list_functions)
endif
