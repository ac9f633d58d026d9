## One makefile serves the top of the build tree and, with IN_TARGET, the sub-build of each MPI library.
ACLOCAL_AMFLAGS = -I m4

## In a sub-build: the top of the build tree, and where the target is installed.
top = ../..
targetdir = $(pkglibdir)/$(TARGET)
plugindir = $(targetdir)/plugins

AM_CPPFLAGS = -I$(srcdir) -DBOOST_TEST_DYN_LINK $(FMT_CFLAGS) $(PUGIXML_CFLAGS) $(TOML_CFLAGS) $(LIBDW_CFLAGS)
## With -fPIC in programs too, one precompiled header serves all objects. Hidden inline functions spare each launch
## thousands of symbol lookups.
CODE_FLAGS = -std=c++20 -pthread -fPIC -fvisibility-inlines-hidden $(SANITIZER_FLAGS) $(WARNING_FLAGS)
AM_CXXFLAGS = $(CODE_FLAGS)
AM_CFLAGS = $(WARNING_FLAGS)
AM_LIBTOOLFLAGS = --silent
MODULE_LDFLAGS = -module -avoid-version -shared
## Libtool builds a shared object only if it is told where that would be installed.
FIXTURE_LDFLAGS = $(MODULE_LDFLAGS) -rpath /nowhere
PLUGIN_LIBS = $(BOOST_LIBS) $(FMT_LIBS)

bin_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES =
plugin_LTLIBRARIES =
target_LTLIBRARIES =
target_PROGRAMS =
## What only `make test-programs` builds.
EXTRA_LTLIBRARIES =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_LTLIBRARIES) $(EXTRA_PROGRAMS)
DISTCLEANFILES =
EXTRA_DIST = NEWS.md README.md autogen.sh ci configure.generated docs environment.yml examples m4/find-targets
## Phony targets that the fragments hang on Automake's hooks.
ALL_LOCAL =
CHECK_LOCAL =
INSTALL_LOCAL =
UNINSTALL_LOCAL =

include m4/precompiled.am.inc
include harness/model/Makefile.am.inc
include harness/options/Makefile.am.inc
include harness/plan/Makefile.am.inc
include harness/launch/Makefile.am.inc
include harness/judge/Makefile.am.inc
include harness/report/Makefile.am.inc
include harness/reproduce/Makefile.am.inc
include harness/steps/Makefile.am.inc
include harness/schedule/Makefile.am.inc
include harness/traffic/Makefile.am.inc
include harness/profiler/Makefile.am.inc
include harness/watcher/Makefile.am.inc
include harness/cli/Makefile.am.inc
include harness/sdk/Makefile.am.inc
include harness/worker/Makefile.am.inc
include harness/caselib/activity/Makefile.am.inc
include harness/caselib/common/Makefile.am.inc
include harness/caselib/debugger/Makefile.am.inc
include harness/caselib/timeline/Makefile.am.inc
include harness/caselib/transport/Makefile.am.inc
include harness/caselib/workloads/Makefile.am.inc
include plugins/mpit-vars/Makefile.am.inc
include plugins/mpit-threads/Makefile.am.inc
include plugins/mpit-events/Makefile.am.inc
include plugins/mpit-explore/Makefile.am.inc
include plugins/pmpi/Makefile.am.inc
include plugins/inventory/Makefile.am.inc
include plugins/spc-counter/Makefile.am.inc
include plugins/pml-monitoring/Makefile.am.inc
include plugins/netcdf-parallel/Makefile.am.inc
include plugins/mpiuse-replay/Makefile.am.inc
include plugins/mpir/Makefile.am.inc
include plugins/msgq/Makefile.am.inc
include suites/Makefile.am.inc
include docs/Makefile.am.inc
include fixtures/Makefile.am.inc
include fixtures/workloads/Makefile.am.inc
include tests/Makefile.am.inc
include m4/targets.am.inc

all-local: $(ALL_LOCAL)
check-local: $(CHECK_LOCAL)
install-data-hook: $(INSTALL_LOCAL)
uninstall-local: $(UNINSTALL_LOCAL)
