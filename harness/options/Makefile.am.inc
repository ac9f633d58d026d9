if !IN_TARGET
noinst_LTLIBRARIES += liboptions.la
liboptions_la_SOURCES = harness/options/options.cpp harness/options/options.hpp
endif
