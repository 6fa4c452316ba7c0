from ctensor._rows.segments cimport Segments


cdef Segments segments_in(object rows, object dtype)
