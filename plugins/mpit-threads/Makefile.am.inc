if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-threads.la
plugins_mpit_threads_la_SOURCES = \
    plugins/mpit-threads/beside_mpi.cpp \
    plugins/mpit-threads/collisions.cpp \
    plugins/mpit-threads/collisions.hpp \
    plugins/mpit-threads/opening_race.cpp \
    plugins/mpit-threads/plugin.cpp \
    plugins/mpit-threads/races.cpp
plugins_mpit_threads_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_threads_la_LIBADD = libcommon.la $(PLUGIN_LIBS)
endif
