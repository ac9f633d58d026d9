EXTRA_DIST += harness/watcher/exports.map

if IN_TARGET
target_LTLIBRARIES += mpitcheck-watcher.la
mpitcheck_watcher_la_SOURCES = harness/watcher/exports.cpp harness/watcher/library.cpp
mpitcheck_watcher_la_LDFLAGS = $(MODULE_LDFLAGS) -Wl,--version-script=$(srcdir)/harness/watcher/exports.map
mpitcheck_watcher_la_LIBADD = $(top)/libwatcher.la $(top)/libloader.la $(top)/libmodel.la

target_PROGRAMS += mpitcheck-sample
mpitcheck_sample_SOURCES = harness/watcher/sample.cpp
else
noinst_LTLIBRARIES += libwatcher.la
libwatcher_la_SOURCES = \
    harness/watcher/arguments.cpp \
    harness/watcher/arguments.hpp \
    harness/watcher/buffers.cpp \
    harness/watcher/c_library.hpp \
    harness/watcher/call.cpp \
    harness/watcher/call.hpp \
    harness/watcher/callbacks.cpp \
    harness/watcher/callbacks.hpp \
    harness/watcher/deaths.cpp \
    harness/watcher/deaths.hpp \
    harness/watcher/handles.cpp \
    harness/watcher/handles.hpp \
    harness/watcher/heap.cpp \
    harness/watcher/journal.cpp \
    harness/watcher/journal.hpp \
    harness/watcher/library.hpp \
    harness/watcher/mpi_calls.cpp \
    harness/watcher/objects.cpp \
    harness/watcher/outcomes.cpp \
    harness/watcher/outcomes.hpp \
    harness/watcher/process.cpp \
    harness/watcher/process.hpp \
    harness/watcher/room.cpp \
    harness/watcher/room.hpp \
    harness/watcher/threads.cpp \
    harness/watcher/threads.hpp \
    harness/watcher/tool_calls.cpp \
    harness/watcher/unsafe_calls.cpp
if HAVE_LIBDW
libwatcher_la_SOURCES += harness/watcher/symbols.cpp
else
libwatcher_la_SOURCES += harness/watcher/without_symbols.cpp
endif
libwatcher_la_LIBADD = $(LIBDW_LIBS)
endif
