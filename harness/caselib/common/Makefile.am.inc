## What the plugins for the standard have in common.
if IN_TARGET
noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
    harness/caselib/common/area_cases.cpp \
    harness/caselib/common/area_cases.hpp \
    harness/caselib/common/constants.cpp \
    harness/caselib/common/constants.hpp \
    harness/caselib/common/growth.cpp \
    harness/caselib/common/growth.hpp \
    harness/caselib/common/loans.cpp \
    harness/caselib/common/loans.hpp \
    harness/caselib/common/misuse.hpp \
    harness/caselib/common/phases.cpp \
    harness/caselib/common/phases.hpp \
    harness/caselib/common/traffic_rows.hpp \
    harness/caselib/common/wrapper.hpp
endif
