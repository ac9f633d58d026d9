if IN_TARGET
plugin_LTLIBRARIES += plugins/spc-counter.la
plugins_spc_counter_la_SOURCES = \
    plugins/spc-counter/counters.cpp \
    plugins/spc-counter/counters.hpp \
    plugins/spc-counter/plugin.cpp \
    plugins/spc-counter/queues.cpp \
    plugins/spc-counter/queues.hpp
plugins_spc_counter_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_spc_counter_la_LIBADD = libworkloads.la libtransport.la $(top)/libspcdump.la $(PLUGIN_LIBS) -ldl
else
noinst_LTLIBRARIES += libspcdump.la
libspcdump_la_SOURCES = plugins/spc-counter/dump_text.cpp plugins/spc-counter/dump_text.hpp
endif
