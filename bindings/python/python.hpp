// What the native half of a Python module needs of Python.
//
// It keeps to the stable ABI, and sees arrays only as buffers. So it is compiled once, with mdl-frag, and a module
// then builds without Python's headers, and loads in any later Python with any NumPy.
#pragma once

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000  // NOLINT(readability-identifier-naming): 3.11, the first with buffers.
#include <Python.h>

#include <memory>
#include <new>

#include <frag/library.h>

namespace frag::python {

/// Python's own error has been set.
struct Raised {};

struct Unreference {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Unreference>;

/// For what a function of Python's returns.
inline Object owned(PyObject* object) {
  if (object == nullptr) throw Raised();
  return Object(object);
}
inline void check(int status) {
  if (status < 0) throw Raised();
}

/// Makes a function that Python can call of one that throws.
template <Object (*kFunction)(PyObject* module, PyObject* arguments)>
PyObject* guarded(PyObject* module, PyObject* arguments) try {
  return kFunction(module, arguments).release();
} catch (const Raised&) {
  return nullptr;
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
}

/// Takes the block's owner, and gives an object that shows its bytes as a buffer.
Object buffer_of(PyObject* block_type, frag_any_block& block, int element_bytes);
Object make_block_type();

}  // namespace frag::python
