if !IN_TARGET
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
    harness/report/bugs.cpp \
    harness/report/bugs.hpp \
    harness/report/causes.cpp \
    harness/report/causes.hpp \
    harness/report/explain.cpp \
    harness/report/explain.hpp \
    harness/report/html.cpp \
    harness/report/html.hpp \
    harness/report/html_assets.cpp \
    harness/report/html_heat.cpp \
    harness/report/html_parts.hpp \
    harness/report/html_statements.cpp \
    harness/report/inventory_report.cpp \
    harness/report/inventory_report.hpp \
    harness/report/junit.cpp \
    harness/report/markdown.cpp \
    harness/report/measured.cpp \
    harness/report/measured.hpp \
    harness/report/pitfalls.cpp \
    harness/report/pitfalls.hpp \
    harness/report/programs.cpp \
    harness/report/programs.hpp \
    harness/report/report.cpp \
    harness/report/report.hpp \
    harness/report/sections.cpp \
    harness/report/sections.hpp \
    harness/report/standing.cpp \
    harness/report/standing.hpp \
    harness/report/statement.cpp \
    harness/report/statement.hpp \
    harness/report/tap.cpp \
    harness/report/text.cpp \
    harness/report/trail.cpp \
    harness/report/trail.hpp \
    harness/report/verdict_text.cpp \
    harness/report/verdict_text.hpp
libreport_la_LIBADD = $(PUGIXML_LIBS)
endif
