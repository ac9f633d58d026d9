if !IN_TARGET
noinst_LTLIBRARIES += libjudge.la
libjudge_la_SOURCES = \
    harness/judge/attempt_store.cpp \
    harness/judge/attempt_store.hpp \
    harness/judge/attribution.cpp \
    harness/judge/attribution.hpp \
    harness/judge/belief.cpp \
    harness/judge/case_results.cpp \
    harness/judge/case_results.hpp \
    harness/judge/changes.cpp \
    harness/judge/changes.hpp \
    harness/judge/controls.cpp \
    harness/judge/draft.cpp \
    harness/judge/draft.hpp \
    harness/judge/ending.cpp \
    harness/judge/ending.hpp \
    harness/judge/exercised.cpp \
    harness/judge/exercised.hpp \
    harness/judge/expectations.cpp \
    harness/judge/expectations.hpp \
    harness/judge/inventory_changes.cpp \
    harness/judge/known.cpp \
    harness/judge/known.hpp \
    harness/judge/launch_log.cpp \
    harness/judge/launch_log.hpp \
    harness/judge/listing.cpp \
    harness/judge/listing.hpp \
    harness/judge/next_launches.cpp \
    harness/judge/next_launches.hpp \
    harness/judge/ownership.cpp \
    harness/judge/plain_cases.cpp \
    harness/judge/rank_log.cpp \
    harness/judge/rank_log.hpp \
    harness/judge/retries.cpp \
    harness/judge/retries.hpp \
    harness/judge/same_bug.cpp \
    harness/judge/same_bug.hpp \
    harness/judge/signs.cpp \
    harness/judge/signs.hpp \
    harness/judge/source_lines.cpp \
    harness/judge/source_lines.hpp \
    harness/judge/stored_run.cpp \
    harness/judge/stored_run.hpp \
    harness/judge/teardown_blame.cpp \
    harness/judge/verdict.cpp \
    harness/judge/verdict.hpp
endif
