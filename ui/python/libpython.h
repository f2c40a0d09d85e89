/**
 * Python, found when a script is run. Only calls that every version from 3.8 on has are used, and
 * no object is looked into, so perfsift is built without Python's headers and takes any such
 * version.
 */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"

typedef struct python_object PyObject;

/** Python's PyMethodDef. */
struct python_method {
	const char *name;
	PyObject *(*call)(PyObject *self, PyObject *argument);
	int flags;
	const char *help;
};

enum {
	PYTHON_ONE_ARGUMENT = 8,  // METH_O
	PYTHON_FILE_INPUT = 257,
};

// clang-format off
#define PYTHON_FUNCTIONS(X) \
	X(void, Py_InitializeEx, int) \
	X(int, Py_FinalizeEx, void) \
	X(void, Py_IncRef, PyObject *) \
	X(void, Py_DecRef, PyObject *) \
	X(PyObject *, Py_BuildValue, const char *, ...) \
	X(PyObject *, Py_CompileString, const char *, const char *, int) \
	X(PyObject *, PyImport_ExecCodeModule, const char *, PyObject *) \
	X(PyObject *, PyCFunction_NewEx, const struct python_method *, PyObject *, PyObject *) \
	X(PyObject *, PyObject_CallMethod, PyObject *, const char *, const char *, ...) \
	X(PyObject *, PyObject_CallObject, PyObject *, PyObject *) \
	X(void, PyErr_Fetch, PyObject **, PyObject **, PyObject **) \
	X(void, PyErr_NormalizeException, PyObject **, PyObject **, PyObject **) \
	X(void, PyErr_Print, void) \
	X(PyObject *, PyBool_FromLong, long) \
	X(PyObject *, PyLong_FromLongLong, long long) \
	X(PyObject *, PyLong_FromUnsignedLongLong, unsigned long long) \
	X(long, PyLong_AsLong, PyObject *) \
	X(PyObject *, PyUnicode_InternFromString, const char *) \
	X(PyObject *, PyUnicode_DecodeUTF8, const char *, ssize_t, const char *) \
	X(const char *, PyUnicode_AsUTF8, PyObject *) \
	X(PyObject *, PyBytes_FromStringAndSize, const void *, ssize_t) \
	X(char *, PyBytes_AsString, PyObject *) \
	X(PyObject *, PyByteArray_FromStringAndSize, const void *, ssize_t) \
	X(PyObject *, PyTuple_New, ssize_t) \
	X(int, PyTuple_SetItem, PyObject *, ssize_t, PyObject *) \
	X(PyObject *, PyTuple_GetItem, PyObject *, ssize_t) \
	X(PyObject *, PyList_New, ssize_t) \
	X(int, PyList_Append, PyObject *, PyObject *) \
	X(PyObject *, PyDict_New, void) \
	X(PyObject *, PyDict_GetItem, PyObject *, PyObject *) \
	X(int, PyDict_SetItem, PyObject *, PyObject *, PyObject *)
// clang-format on

#define PYTHON_POINTER(result, name, ...) result (*name)(__VA_ARGS__);

struct libpython {
	PYTHON_FUNCTIONS(PYTHON_POINTER)
};

/** Takes the library that PERFSIFT_PYTHON names, or else the newest that is installed. */
MUST_CHECK struct error *libpython_load(struct libpython *python);
