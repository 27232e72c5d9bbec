// The functions of <frag/library.h> for support.py, which has converted and checked their arguments.
#include "bindings/python/python.hpp"  // Python's header must come first.

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <span>
#include <vector>

namespace frag::python {
namespace {

constexpr const char* kSessionTag = "mdlfrag.session";
/// The modules of one release share it, and so their sessions and exceptions.
constexpr const char* kSupportName = MDLFRAG_SUPPORT_NAME;

/// Of the one module that this code is linked into.
struct {
  frag_entry* entry;
  const char* support_text;
  const char* source;
  PyObject* support;
  PyObject* block_type;
} library;

/// Runs `action` without the GIL, and raises its failure.
template <class Action>
void perform(const Action& action) {
  char* text = nullptr;
  PyThreadState* const thread = PyEval_SaveThread();
  const frag_status status = action(&text);
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {  // Python is ending, and ends its daemon threads so. Unwinding would free objects without the GIL.
    for (;;) pause();
  }
  const std::unique_ptr<char, void (*)(void*)> message(text, std::free);
  if (status == FRAG_OK) return;
  if (PyErr_Occurred() != nullptr) throw Raised();  // By a signal's handler.
  if (text == nullptr) throw std::bad_alloc();
  const Object kind = owned(PyObject_GetAttrString(library.support, status == FRAG_BAD_CALL ? "BadCall" : "Error"));
  PyErr_SetObject(kind.get(),
                  owned(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "replace")).get());
  throw Raised();
}

/// Runs Python's handlers of the signals that have come, as only its main thread may.
int has_signal_raised(void* /*data*/) {
  if (syscall(SYS_gettid) != getpid()) return 0;
  const PyGILState_STATE state = PyGILState_Ensure();
  const bool has_raised = PyErr_CheckSignals() != 0;
  PyGILState_Release(state);
  return has_raised ? 1 : 0;
}

frag_session* session_in(PyObject* capsule) {
  void* const session = PyCapsule_GetPointer(capsule, kSessionTag);
  if (session == nullptr) throw Raised();
  return static_cast<frag_session*>(session);
}

template <class... Targets>
void parse(PyObject* arguments, const char* format, Targets*... targets) {
  check(PyArg_ParseTuple(arguments, format, targets...) - 1);
}

Object none() { return Object(Py_NewRef(Py_None)); }

Object create(PyObject* /*module*/, PyObject* arguments) {
  PyObject* communicator = nullptr;
  int threads = 0;
  int handle = 0;
  parse(arguments, "Oi", &communicator, &threads);
  if (communicator != Py_None) parse(arguments, "ii", &handle, &threads);
  frag_session* session = nullptr;
  perform([&](char** message) {
    return communicator == Py_None ? frag_session_create(threads, &session, message)
                                   : frag_session_create_by_handle(handle, threads, &session, message);
  });
  frag_session_set_stop_check(session, has_signal_raised, nullptr);
  return owned(
      PyCapsule_New(session, kSessionTag, [](PyObject* capsule) { frag_session_destroy(session_in(capsule)); }));
}

Object layout(PyObject* /*module*/, PyObject* capsule) {
  const frag_session* const session = session_in(capsule);
  return owned(
      Py_BuildValue("iii", frag_session_rank(session), frag_session_ranks(session), frag_session_threads(session)));
}

Object share_of(PyObject* /*module*/, PyObject* arguments) {
  PyObject* capsule = nullptr;
  long long blocks = 0;
  parse(arguments, "OL", &capsule, &blocks);
  const frag_range share = frag_session_share_of(session_in(capsule), blocks);
  return owned(Py_BuildValue("LL", static_cast<long long>(share.first), static_cast<long long>(share.end)));
}

Object set_options(PyObject* /*module*/, PyObject* arguments) {
  PyObject* capsule = nullptr;
  PyObject* list = nullptr;
  parse(arguments, "OO", &capsule, &list);
  frag_session* const session = session_in(capsule);
  std::vector<char*> words(PyList_Size(list));
  for (Py_ssize_t k = 0; char*& word : words) check(PyBytes_AsStringAndSize(PyList_GetItem(list, k++), &word, nullptr));
  perform([&](char** message) {
    return frag_session_set_options(session, static_cast<int>(words.size()), words.data(), message);
  });
  return none();
}

Object decline(PyObject* /*module*/, PyObject* arguments) {
  PyObject* capsule = nullptr;
  const char* reason = nullptr;
  Py_ssize_t length = 0;
  parse(arguments, "Oy#", &capsule, &reason, &length);
  frag_session* const session = session_in(capsule);
  if (frag_session_ranks(session) == 1) return none();
  perform([&](char** /*message*/) {
    frag_session_decline(session, reason);
    return FRAG_OK;
  });
  return none();
}

/// A parameter, as support.py spells it.
struct Form {
  char type;  ///< `i`, `r`, `s`, or the bytes of an array's element as a digit.
  char way;   ///< `>` for an input, `<` for a result.

  [[nodiscard]] bool is_array() const { return type <= '9'; }
  [[nodiscard]] bool is_result() const { return way == '<'; }
};

/// It holds the inputs' buffers, so that no other thread can resize them, and frees the results that are not taken.
class Arguments {
 public:
  explicit Arguments(std::span<const Form> forms) : forms_(forms), all_(forms.size()) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() {
    for (Py_buffer& view : views_) PyBuffer_Release(&view);
    for (std::size_t k = 0; k < forms_.size(); ++k) {
      if (forms_[k].is_result()) frag_free_blocks(all_[k].data, forms_[k].is_array() ? all_[k].size : 0);
    }
  }

  frag_argument* give(PyObject* inputs) {
    for (std::size_t k = 0, given = 0; k < forms_.size(); ++k) {
      if (!forms_[k].is_result())
        all_[k] = argument_of(forms_[k], PyList_GetItem(inputs, static_cast<Py_ssize_t>(given++)));
    }
    return all_.data();
  }

  Object take() {
    Object results = owned(PyList_New(0));
    for (std::size_t k = 0; k < forms_.size(); ++k) {
      if (forms_[k].is_result()) check(PyList_Append(results.get(), result_of(forms_[k], all_[k]).get()));
    }
    return results;
  }

 private:
  const Py_buffer& view_of(PyObject* object) {
    Py_buffer& view = views_.emplace_back();
    check(PyObject_GetBuffer(object, &view, PyBUF_C_CONTIGUOUS));
    return view;
  }

  frag_argument argument_of(Form form, PyObject* input) {
    if (form.type == 'i') return {.integer = PyLong_AsLongLong(input)};
    if (form.type == 'r') return {.real = PyFloat_AsDouble(input)};
    if (form.type == 's') {
      const Py_buffer& view = view_of(input);
      return {.data = view.buf, .size = view.len};
    }
    std::vector<frag_any_block>& blocks = arrays_.emplace_back(PyList_Size(input));
    for (Py_ssize_t j = 0; frag_any_block & block : blocks) {
      const Py_buffer& view = view_of(PyList_GetItem(input, j++));
      block = {view.buf, view.len / (form.type - '0'), nullptr};
    }
    return {.data = blocks.data(), .size = std::ssize(blocks)};
  }

  static Object result_of(Form form, const frag_argument& result) {
    if (form.type == 'i') return owned(PyLong_FromLongLong(result.integer));
    if (form.type == 'r') return owned(PyFloat_FromDouble(result.real));
    if (form.type == 's') return owned(PyBytes_FromStringAndSize(static_cast<const char*>(result.data), result.size));
    Object blocks = owned(PyList_New(0));
    for (frag_any_block& block : std::span(static_cast<frag_any_block*>(result.data), result.size))
      check(PyList_Append(blocks.get(), buffer_of(library.block_type, block, form.type - '0').get()));
    return blocks;
  }

  std::span<const Form> forms_;
  std::vector<frag_argument> all_;
  std::vector<std::vector<frag_any_block>> arrays_;
  std::deque<Py_buffer> views_;  ///< A view may point into itself.
};

Object call(PyObject* /*module*/, PyObject* arguments) {
  const char* signature = nullptr;
  const char* forms = nullptr;
  PyObject* capsule = nullptr;
  PyObject* inputs = nullptr;
  parse(arguments, "ssOO", &signature, &forms, &capsule, &inputs);
  frag_session* const session = session_in(capsule);
  Arguments passed({reinterpret_cast<const Form*>(forms), std::strlen(forms) / sizeof(Form)});
  frag_argument* const given = passed.give(inputs);
  perform([&](char** message) { return library.entry(signature, session, given, message); });
  if (PyErr_Occurred() != nullptr) throw Raised();  // A signal has come too late to stop the call.
  return passed.take();
}

void run_in(PyObject* module, const char* text, const char* file) {
  PyObject* const globals = PyModule_GetDict(module);
  check(PyDict_SetItemString(globals, "__builtins__", PyEval_GetBuiltins()));
  owned(PyEval_EvalCode(owned(Py_CompileString(text, file, Py_file_input)).get(), globals, globals));
}

Object shared_support() {
  PyObject* const modules = PyImport_GetModuleDict();
  if (PyObject* const known = PyDict_GetItemString(modules, kSupportName)) return Object(Py_NewRef(known));
  static PyMethodDef functions[] = {
      {"create", guarded<create>, METH_VARARGS},     {"layout", guarded<layout>, METH_O},
      {"share_of", guarded<share_of>, METH_VARARGS}, {"set_options", guarded<set_options>, METH_VARARGS},
      {"decline", guarded<decline>, METH_VARARGS},   {}};
  Object support = owned(PyModule_New(kSupportName));
  const Object native = owned(PyModule_New("native"));
  check(PyModule_AddFunctions(native.get(), functions));
  check(PyModule_AddObjectRef(support.get(), "native", native.get()));
  run_in(support.get(), library.support_text, "<mdl-frag>");
  check(PyDict_SetItemString(modules, kSupportName, support.get()));
  return support;
}

Object fill_module(PyObject* module, PyObject* /*arguments*/) {
  library.support = shared_support().release();
  library.block_type = make_block_type().release();
  check(PyModule_AddObjectRef(module, "frag_support", library.support));
  run_in(module, library.source, "<mdl-frag>");
  return none();
}

int execute(PyObject* module) { return Object(guarded<fill_module>(module, nullptr)) ? 0 : -1; }

}  // namespace

/// What `PyInit_NAME` returns. `source` defines the module's functions, and finds `frag_call` and `frag_support`.
void* define_module(const char* name, frag_entry* entry, const char* support, const char* source) {
  library.entry = entry;
  library.support_text = support;
  library.source = source;
  static PyMethodDef functions[] = {{"frag_call", guarded<call>, METH_VARARGS}, {}};
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(execute)}, {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, name, "Fragmented subs, built by mdl-fragc.", 0, functions, slots};
  return PyModuleDef_Init(&definition);
}

}  // namespace frag::python
