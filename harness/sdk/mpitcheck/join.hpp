// Joins two tokens after expanding them, to give a macro's variable a name of its own.
#pragma once

#define MPITCHECK_JOIN(left, right) MPITCHECK_JOIN_EXPANDED(left, right)
#define MPITCHECK_JOIN_EXPANDED(left, right) left##right
