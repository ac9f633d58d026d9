EXTRA_DIST += tests/lib tests/run $(srcdir)/tests/*.test

if !IN_TARGET
check_PROGRAMS += tests/unit-tests
tests_unit_tests_SOURCES = \
    tests/unit/answers_test.cpp \
    tests/unit/attribution_test.cpp \
    tests/unit/belief_test.cpp \
    tests/unit/bench.hpp \
    tests/unit/counter_files_test.cpp \
    tests/unit/explore_test.cpp \
    tests/unit/helpers.hpp \
    tests/unit/invariants_test.cpp \
    tests/unit/io_test.cpp \
    tests/unit/judge_test.cpp \
    tests/unit/launcher_test.cpp \
    tests/unit/main.cpp \
    tests/unit/model_test.cpp \
    tests/unit/mpiuse_test.cpp \
    tests/unit/plan_test.cpp \
    tests/unit/recording_test.cpp \
    tests/unit/same_bug_test.cpp \
    tests/unit/traffic_test.cpp \
    plugins/netcdf-parallel/choices.cpp \
    plugins/netcdf-parallel/damage.cpp \
    plugins/netcdf-parallel/layout.cpp
tests_unit_tests_LDADD = libschedule.la libreproduce.la libsteps.la
tests_unit_tests_LDADD += libreport.la libjudge.la liblaunch.la libplan.la libmodel.la $(BOOST_LIBS)
tests_unit_tests_LDADD += libmpiuse.la libspcdump.la libprofilefiles.la libtraffic.la

EXTRA_PROGRAMS += tests/fault-matrix
tests_fault_matrix_SOURCES = \
    tests/matrix/faults.cpp \
    tests/matrix/hidden_rules.cpp \
    tests/matrix/hidden_rules.hpp \
    tests/matrix/hiding.cpp \
    tests/matrix/main.cpp \
    tests/matrix/points.cpp \
    tests/matrix/points.hpp \
    tests/matrix/provider.cpp \
    tests/matrix/provider.hpp \
    tests/matrix/variants.cpp
tests_fault_matrix_LDADD = libschedule.la libsteps.la libjudge.la liblaunch.la libplan.la libmodel.la

## What `make check` runs: any arguments of tests/run.
CHECKS = unit proof suites
CHECK_LOCAL += check-short
.PHONY: check-short check-all check-self check-faults check-suites test-programs
test-programs: target-fixtures
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

## Automake builds the check programs beside check-local when it runs in parallel, so this waits for them.
check-short: all-targets $(bin_PROGRAMS) $(check_PROGRAMS)
	@$(srcdir)/tests/run $(CHECKS)
check-all: test-programs
	@$(srcdir)/tests/run self provider suites
check-self check-suites: test-programs
	@$(srcdir)/tests/run $(@:check-%=%)
check-faults: test-programs
	@$(srcdir)/tests/run provider
else
.PHONY: test-programs
test-programs: $(EXTRA_LTLIBRARIES)
endif
