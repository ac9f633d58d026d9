if !IN_TARGET
noinst_LTLIBRARIES += libjudge.la
libjudge_la_SOURCES = \
    harness/judge/changes.cpp \
    harness/judge/changes.hpp \
    harness/judge/ending.cpp \
    harness/judge/ending.hpp \
    harness/judge/expectations.cpp \
    harness/judge/expectations.hpp \
    harness/judge/known.cpp \
    harness/judge/known.hpp \
    harness/judge/launch_log.cpp \
    harness/judge/launch_log.hpp \
    harness/judge/ledger.cpp \
    harness/judge/ledger.hpp \
    harness/judge/ledger_results.cpp \
    harness/judge/listing.cpp \
    harness/judge/listing.hpp \
    harness/judge/rank_log.cpp \
    harness/judge/rank_log.hpp \
    harness/judge/stored_run.cpp \
    harness/judge/stored_run.hpp \
    harness/judge/verdict.cpp \
    harness/judge/verdict.hpp \
    harness/judge/weighed.hpp
endif
