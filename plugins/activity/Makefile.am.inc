## No plugin: playing the catalogue of workloads, and finding what it does to pvars and events.
if IN_TARGET
noinst_LTLIBRARIES += plugins/libactivity.la
plugins_libactivity_la_SOURCES = \
    plugins/activity/event_activity.cpp \
    plugins/activity/event_activity.hpp \
    plugins/activity/listener.cpp \
    plugins/activity/listener.hpp \
    plugins/activity/player.cpp \
    plugins/activity/player.hpp \
    plugins/activity/pvar_activity.cpp \
    plugins/activity/pvar_activity.hpp
plugins_libactivity_la_LIBADD = plugins/libshared.la libworkloads.la
endif
