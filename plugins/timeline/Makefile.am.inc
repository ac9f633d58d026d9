if IN_TARGET
noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_SOURCES = plugins/timeline/timeline.cpp plugins/timeline/timeline.hpp
endif
