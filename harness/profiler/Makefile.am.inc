EXTRA_DIST += harness/profiler/exports.map fixtures/profiler

if IN_TARGET
target_LTLIBRARIES += profiler.la
profiler_la_SOURCES = \
    harness/profiler/booking.cpp \
    harness/profiler/booking.hpp \
    harness/profiler/collect.cpp \
    harness/profiler/collect.hpp \
    harness/profiler/collective_wrappers.cpp \
    harness/profiler/communicators.cpp \
    harness/profiler/communicators.hpp \
    harness/profiler/ledger.hpp \
    harness/profiler/lifecycle.cpp \
    harness/profiler/log_session.cpp \
    harness/profiler/log_session.hpp \
    harness/profiler/log_wrappers.cpp \
    harness/profiler/message_wrappers.cpp \
    harness/profiler/monitoring.cpp \
    harness/profiler/monitoring.hpp \
    harness/profiler/peers.cpp \
    harness/profiler/peers.hpp \
    harness/profiler/recorder.cpp \
    harness/profiler/recorder.hpp \
    harness/profiler/request_wrappers.cpp \
    harness/profiler/wrapper_macros.hpp
profiler_la_LDFLAGS = $(MODULE_LDFLAGS) -Wl,--version-script=$(srcdir)/harness/profiler/exports.map
profiler_la_LIBADD = $(top)/libloader.la $(top)/libprofilefiles.la $(top)/libtraffic.la -ldl
else
noinst_LTLIBRARIES += libloader.la
libloader_la_SOURCES = \
    harness/profiler/loaded_object.cpp \
    harness/profiler/loaded_object.hpp \
    harness/profiler/loader.cpp \
    harness/profiler/loader.hpp
endif
