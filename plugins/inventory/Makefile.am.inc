if IN_TARGET
plugin_LTLIBRARIES += plugins/inventory.la
plugins_inventory_la_SOURCES = \
    plugins/inventory/activity.cpp \
    plugins/inventory/listing.cpp \
    plugins/inventory/probes.cpp \
    plugins/inventory/transport.cpp
plugins_inventory_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_inventory_la_LIBADD = libactivity.la libtransport.la $(PLUGIN_LIBS)
endif
