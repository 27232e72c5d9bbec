#include <utility>

#include "bindings/python/python.hpp"

namespace frag::python {
namespace {

struct BlockObject {
  PyObject head;
  frag_owner* owner;
  void* data;
  Py_ssize_t bytes;
};

int show_bytes(PyObject* self, Py_buffer* view, int flags) {
  const auto* const block = reinterpret_cast<BlockObject*>(self);
  return PyBuffer_FillInfo(view, self, block->data, block->bytes, /*readonly=*/0, flags);
}

void free_block(PyObject* self) {
  const Object type(reinterpret_cast<PyObject*>(Py_TYPE(self)));
  frag_release(reinterpret_cast<BlockObject*>(self)->owner);
  PyObject_Free(self);
}

}  // namespace

Object make_block_type() {
  static PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void*>(show_bytes)}, {Py_tp_dealloc, reinterpret_cast<void*>(free_block)}, {}};
  static PyType_Spec specification{"mdlfrag.Block", sizeof(BlockObject), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  return owned(PyType_FromSpec(&specification));
}

Object buffer_of(PyObject* block_type, frag_any_block& block, int element_bytes) {
  Object object = owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(block_type), 0));
  auto* const made = reinterpret_cast<BlockObject*>(object.get());
  made->owner = std::exchange(block.owner, nullptr);
  made->data = block.data;
  made->bytes = block.size * element_bytes;
  return object;
}

}  // namespace frag::python
