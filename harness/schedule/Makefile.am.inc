if !IN_TARGET
noinst_LTLIBRARIES += libschedule.la
libschedule_la_SOURCES = \
    harness/schedule/launch_setup.cpp \
    harness/schedule/launch_setup.hpp \
    harness/schedule/leaders.cpp \
    harness/schedule/leaders.hpp \
    harness/schedule/new_failures.cpp \
    harness/schedule/new_failures.hpp \
    harness/schedule/progress.cpp \
    harness/schedule/progress.hpp \
    harness/schedule/room.cpp \
    harness/schedule/room.hpp \
    harness/schedule/scheduler.cpp \
    harness/schedule/scheduler.hpp \
    harness/schedule/trials.cpp \
    harness/schedule/trials.hpp
endif
