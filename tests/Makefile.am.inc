EXTRA_DIST += tests/lib tests/run $(srcdir)/tests/*.test

if !IN_TARGET
check_PROGRAMS += tests/unit-tests
tests_unit_tests_SOURCES = \
    tests/unit/answers_test.cpp \
    tests/unit/attribution_test.cpp \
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
    tests/unit/traffic_test.cpp \
    plugins/netcdf-parallel/choices.cpp \
    plugins/netcdf-parallel/damage.cpp \
    plugins/netcdf-parallel/layout.cpp
tests_unit_tests_LDADD = libreproduce.la libsteps.la
tests_unit_tests_LDADD += libreport.la libjudge.la liblaunch.la libplan.la libmodel.la $(BOOST_LIBS)
tests_unit_tests_LDADD += libmpiuse.la libspcdump.la libprofilefiles.la libtraffic.la

## What `make check` runs: any arguments of tests/run.
CHECKS = self faults suites
CHECK_LOCAL += check-all
.PHONY: check-all check-self check-faults check-suites test-programs
test-programs: target-fixtures
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(check_LTLIBRARIES)

## Automake builds the check programs beside check-local when it runs in parallel, so this waits for them.
check-all: target-fixtures $(check_PROGRAMS) $(check_LTLIBRARIES)
	@$(srcdir)/tests/run $(CHECKS)
check-self check-faults check-suites: test-programs
	@$(srcdir)/tests/run $(@:check-%=%)
endif
