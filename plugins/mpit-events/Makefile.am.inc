if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-events.la
plugins_mpit_events_la_SOURCES = \
    plugins/mpit-events/plugin.cpp \
    plugins/mpit-events/delivery.cpp \
    plugins/mpit-events/listener.cpp \
    plugins/mpit-events/listener.hpp \
    plugins/mpit-events/registration.cpp
plugins_mpit_events_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_events_la_LIBADD = plugins/libshared.la $(PLUGIN_LIBS)
endif
