## A compiler that cannot use the .gch, such as for other flags, reads the copy of the header beside it.
EXTRA_DIST += m4/precompiled.hpp
AM_CXXFLAGS += -include precompiled.hpp
BUILT_SOURCES += precompiled.hpp.gch
CLEANFILES += precompiled.hpp precompiled.hpp.gch

precompiled.hpp.gch: m4/precompiled.hpp Makefile
	$(AM_V_GEN)cmp -s $(srcdir)/m4/precompiled.hpp precompiled.hpp || cat $(srcdir)/m4/precompiled.hpp >precompiled.hpp
	$(AM_V_at)$(CXX) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(CODE_FLAGS) $(CXXFLAGS) -x c++-header -c precompiled.hpp -o $@
