if IN_TARGET
noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_SOURCES = harness/caselib/timeline/timeline.cpp harness/caselib/timeline/timeline.hpp
endif
