if !IN_TARGET
noinst_LTLIBRARIES += libsteps.la
libsteps_la_SOURCES = \
    harness/steps/generator.cpp \
    harness/steps/shorten.cpp \
    harness/steps/shorten.hpp \
    harness/steps/steps.cpp \
    harness/steps/steps.hpp \
    harness/steps/tours.cpp
endif
