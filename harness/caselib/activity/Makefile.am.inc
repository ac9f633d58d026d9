## Playing the catalogue of workloads, and finding what it does to pvars and events.
if IN_TARGET
noinst_LTLIBRARIES += libactivity.la
libactivity_la_SOURCES = \
    harness/caselib/activity/event_activity.cpp \
    harness/caselib/activity/event_activity.hpp \
    harness/caselib/activity/listener.cpp \
    harness/caselib/activity/listener.hpp \
    harness/caselib/activity/player.cpp \
    harness/caselib/activity/player.hpp \
    harness/caselib/activity/pvar_activity.cpp \
    harness/caselib/activity/pvar_activity.hpp
libactivity_la_LIBADD = libcommon.la libworkloads.la
endif
