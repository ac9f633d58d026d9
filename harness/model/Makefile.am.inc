if !IN_TARGET
noinst_LTLIBRARIES += libmodel.la
libmodel_la_SOURCES = \
    harness/model/answers.cpp \
    harness/model/answers.hpp \
    harness/model/case.cpp \
    harness/model/case.hpp \
    harness/model/criteria.hpp \
    harness/model/environment.cpp \
    harness/model/environment.hpp \
    harness/model/error.hpp \
    harness/model/exploring.cpp \
    harness/model/exploring.hpp \
    harness/model/files.cpp \
    harness/model/files.hpp \
    harness/model/finding.cpp \
    harness/model/finding.hpp \
    harness/model/format.hpp \
    harness/model/frames.cpp \
    harness/model/frames.hpp \
    harness/model/functions.txt \
    harness/model/inventory.cpp \
    harness/model/inventory.hpp \
    harness/model/json.cpp \
    harness/model/json.hpp \
    harness/model/json_fields.hpp \
    harness/model/keys.hpp \
    harness/model/layout.hpp \
    harness/model/manifest.cpp \
    harness/model/manifest.hpp \
    harness/model/names.hpp \
    harness/model/order.hpp \
    harness/model/plan.cpp \
    harness/model/plan.hpp \
    harness/model/record.cpp \
    harness/model/record.hpp \
    harness/model/result.cpp \
    harness/model/result.hpp \
    harness/model/rule.cpp \
    harness/model/rule.hpp \
    harness/model/run_options.cpp \
    harness/model/run_options.hpp \
    harness/model/signals.hpp \
    harness/model/signature.cpp \
    harness/model/signature.hpp \
    harness/model/spawn.hpp \
    harness/model/spelling.cpp \
    harness/model/spelling.hpp \
    harness/model/stopwatch.hpp \
    harness/model/text.cpp \
    harness/model/text.hpp \
    harness/model/trace.cpp \
    harness/model/trace.hpp \
    harness/model/transport.cpp \
    harness/model/transport.hpp \
    harness/model/value.cpp \
    harness/model/value.hpp \
    harness/model/vendors.hpp \
    harness/model/version.cpp \
    harness/model/version.hpp \
    harness/model/watch_log.cpp \
    harness/model/watch_log.hpp
libmodel_la_LIBADD = $(FMT_LIBS) -ldl

## Apart, so that another --prefix recompiles one file.
noinst_LTLIBRARIES += liblayout.la
liblayout_la_SOURCES = harness/model/layout.cpp
liblayout_la_CPPFLAGS = $(AM_CPPFLAGS) -DMPITCHECK_BINDIR='"$(bindir)"' -DMPITCHECK_BUILT_TARGETS='"$(abs_builddir)/targets"' \
    -DMPITCHECK_PKGLIBDIR='"$(pkglibdir)"' -DMPITCHECK_PKGDATADIR='"$(pkgdatadir)"'
libmodel_la_LIBADD += liblayout.la
$(liblayout_la_OBJECTS): Makefile
endif
