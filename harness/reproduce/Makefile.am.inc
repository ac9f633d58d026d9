if !IN_TARGET
noinst_LTLIBRARIES += libreproduce.la
libreproduce_la_SOURCES = \
    harness/reproduce/c_source.cpp \
    harness/reproduce/c_source.hpp \
    harness/reproduce/failure.cpp \
    harness/reproduce/failure.hpp \
    harness/reproduce/history.cpp \
    harness/reproduce/history.hpp \
    harness/reproduce/loops.cpp \
    harness/reproduce/loops.hpp \
    harness/reproduce/right_codes.cpp \
    harness/reproduce/right_codes.hpp \
    harness/reproduce/search.cpp \
    harness/reproduce/search.hpp \
    harness/reproduce/statements.cpp \
    harness/reproduce/statements.hpp
endif
