if IN_TARGET
plugin_LTLIBRARIES += plugins/mpiuse-replay.la
plugins_mpiuse_replay_la_SOURCES = \
    plugins/mpiuse-replay/cases.cpp \
    plugins/mpiuse-replay/counters.cpp \
    plugins/mpiuse-replay/counters.hpp \
    plugins/mpiuse-replay/flight.cpp \
    plugins/mpiuse-replay/flight.hpp \
    plugins/mpiuse-replay/replay.cpp \
    plugins/mpiuse-replay/replay.hpp
plugins_mpiuse_replay_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpiuse_replay_la_LIBADD = libtimeline.la $(top)/libmpiuse.la $(top)/libtraffic.la $(PLUGIN_LIBS) -ldl
endif
