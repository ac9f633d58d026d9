## For code that uses the SDK but no MPI, and is therefore compiled once for all targets.
SDK_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/harness/sdk

if !IN_TARGET
noinst_LTLIBRARIES += libdebugger.la
libdebugger_la_SOURCES = \
    harness/caselib/debugger/child.cpp \
    harness/caselib/debugger/child.hpp \
    harness/caselib/debugger/debugger_case.hpp \
    harness/caselib/debugger/gdb.cpp \
    harness/caselib/debugger/gdb.hpp
endif
