if IN_TARGET
plugin_LTLIBRARIES += plugins/msgq.la
plugins_msgq_la_SOURCES = \
    plugins/msgq/plugin.cpp \
    plugins/msgq/stuck.cpp \
    plugins/msgq/stuck.hpp \
    plugins/msgq/workload.cpp \
    plugins/msgq/workload.hpp
plugins_msgq_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_msgq_la_LIBADD = $(top)/libmsgq.la $(top)/libqueueanswer.la $(top)/libdebugger.la $(PLUGIN_LIBS)

## It must not link the MPI library, so it is built at the top. Each target has a copy that fits its plugin.
nodist_target_SCRIPTS = queue-reader
CLEANFILES += queue-reader
queue-reader: $(top)/plugins/msgq/reader
	$(AM_V_GEN)cp -f $(top)/plugins/msgq/reader $@
else
noinst_LTLIBRARIES += libmsgq.la libqueueanswer.la
libmsgq_la_SOURCES = plugins/msgq/compare.cpp plugins/msgq/compare.hpp plugins/msgq/inspector.cpp plugins/msgq/inspector.hpp
libmsgq_la_CPPFLAGS = $(SDK_CPPFLAGS)
libqueueanswer_la_SOURCES = plugins/msgq/answer.cpp plugins/msgq/answer.hpp plugins/msgq/interface.hpp

noinst_PROGRAMS = plugins/msgq/reader
plugins_msgq_reader_SOURCES = \
    plugins/msgq/callbacks.cpp \
    plugins/msgq/callbacks.hpp \
    plugins/msgq/queue_library.cpp \
    plugins/msgq/queue_library.hpp \
    plugins/msgq/reader.cpp
plugins_msgq_reader_LDADD = libqueueanswer.la libdebugger.la libmodel.la -ldl
endif
