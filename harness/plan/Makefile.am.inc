if !IN_TARGET
noinst_LTLIBRARIES += libplan.la
libplan_la_SOURCES = \
    harness/plan/baseline_file.cpp \
    harness/plan/baseline_file.hpp \
    harness/plan/baseline_text.cpp \
    harness/plan/baseline_text.hpp \
    harness/plan/driverless.cpp \
    harness/plan/driverless.hpp \
    harness/plan/grouping.cpp \
    harness/plan/grouping.hpp \
    harness/plan/selection.cpp \
    harness/plan/selection.hpp \
    harness/plan/suite.cpp \
    harness/plan/suite.hpp \
    harness/plan/target_plan.cpp \
    harness/plan/target_plan.hpp \
    harness/plan/toml_table.cpp \
    harness/plan/toml_table.hpp
libplan_la_LIBADD = $(TOML_LIBS)
endif
