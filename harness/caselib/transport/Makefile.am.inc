## Which transport carries the messages.
if IN_TARGET
noinst_LTLIBRARIES += libtransport.la
libtransport_la_SOURCES = harness/caselib/transport/in_use.cpp harness/caselib/transport/in_use.hpp
endif
