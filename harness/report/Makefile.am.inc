if !IN_TARGET
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
    harness/report/causes.cpp \
    harness/report/causes.hpp \
    harness/report/junit.cpp \
    harness/report/report.cpp \
    harness/report/report.hpp \
    harness/report/tap.cpp \
    harness/report/text.cpp
libreport_la_LIBADD = $(PUGIXML_LIBS)
endif
