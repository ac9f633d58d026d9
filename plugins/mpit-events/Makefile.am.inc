if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-events.la
plugins_mpit_events_la_SOURCES = \
    plugins/mpit-events/plugin.cpp \
    plugins/mpit-events/activity.cpp \
    plugins/mpit-events/delivery.cpp \
    plugins/mpit-events/losses.cpp \
    plugins/mpit-events/memory.cpp \
    plugins/mpit-events/registration.cpp \
    plugins/mpit-events/timestamps.cpp
plugins_mpit_events_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_events_la_LIBADD = libactivity.la $(PLUGIN_LIBS)
endif
