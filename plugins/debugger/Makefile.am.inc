## For code that uses the SDK but no MPI, and is therefore compiled once for all targets.
SDK_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/harness/sdk

if !IN_TARGET
noinst_LTLIBRARIES += libdebugger.la
libdebugger_la_SOURCES = \
    plugins/debugger/child.cpp \
    plugins/debugger/child.hpp \
    plugins/debugger/debugger_case.hpp \
    plugins/debugger/gdb.cpp \
    plugins/debugger/gdb.hpp
endif
