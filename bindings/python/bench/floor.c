// The least that any filter must do for a call from Python: read the key, and touch one word of a
// buffer that is as large as the filter. It is no filter, since it mixes keys far too little.

#include <Python.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20, GROUP = 64 };
static const uint64_t GOLDEN = 0x9E3779B97F4A7C15;

typedef struct {
  PyObject base;
  uint64_t *words;
  uint64_t count;
} Floor;

typedef struct {
  uint64_t *word;
  uint64_t bit;
} Probe;

// One word of each cache line, since a loop over every byte would be mispredicted more often.
static inline uint64_t sum_of(const char *bytes, size_t len) {
  uint64_t sum = 0, word = 0;
  for (size_t at = 0; at + sizeof word < len; at += LINE) {
    memcpy(&word, bytes + at, sizeof word);
    sum += word;
  }
  // Before a short string lies its object's header.
  memcpy(&word, bytes + len - sizeof word, sizeof word);
  return sum + word;
}

static inline uint64_t value_of(PyObject *key) {
  if (PyLong_CheckExact(key)) {
    return *(const digit *)((const char *)key + PyLong_Type.tp_basicsize);
  }
  Py_hash_t cached = ((PyASCIIObject *)key)->hash;
  if (cached != -1) {
    return cached;
  }
  return sum_of(PyUnicode_DATA(key), PyUnicode_GET_LENGTH(key) * PyUnicode_KIND(key));
}

static inline Probe probe_of(PyObject *self, PyObject *key) {
  const Floor *floor = (Floor *)self;
  uint64_t mixed = value_of(key) * GOLDEN;
  mixed = (mixed ^ mixed >> 32) * GOLDEN;
  uint64_t *word = floor->words + ((mixed >> 32) * floor->count >> 32);
  return (Probe){word, UINT64_C(1) << (mixed >> 26 & 63)};
}

static PyObject *add(PyObject *self, PyObject *key) {
  Probe probe = probe_of(self, key);
  *probe.word |= probe.bit;
  Py_RETURN_NONE;
}

static int contains(PyObject *self, PyObject *key) {
  Probe probe = probe_of(self, key);
  return (*probe.word & probe.bit) != 0;
}

// Adds a list of keys, or looks them up if there are `answers` to fill.
static inline void run_batch(PyObject *self, PyObject *keys, PyObject *answers) {
  PyObject *const booleans[] = {Py_False, Py_True};
  Py_ssize_t len = PyList_GET_SIZE(keys);
  for (Py_ssize_t start = 0; start < len; start += GROUP) {
    Probe probes[GROUP];
    Py_ssize_t count = Py_MIN(GROUP, len - start);
    for (Py_ssize_t index = 0; index < count; index++) {
      const char *later = (char *)PyList_GET_ITEM(keys, Py_MIN(start + index + GROUP, len - 1));
      __builtin_prefetch(later);
      __builtin_prefetch(later + LINE);
      probes[index] = probe_of(self, PyList_GET_ITEM(keys, start + index));
      __builtin_prefetch(probes[index].word);
    }
    for (Py_ssize_t index = 0; index < count; index++) {
      Probe probe = probes[index];
      if (answers) {
        PyList_SET_ITEM(answers, start + index, Py_NewRef(booleans[!!(*probe.word & probe.bit)]));
      } else {
        *probe.word |= probe.bit;
      }
    }
  }
}

static PyObject *update(PyObject *self, PyObject *keys) {
  run_batch(self, keys, NULL);
  Py_RETURN_NONE;
}

static PyObject *contains_many(PyObject *self, PyObject *keys) {
  PyObject *answers = PyList_New(PyList_GET_SIZE(keys));
  if (answers) run_batch(self, keys, answers);
  return answers;
}

// Floor(bytes)
static int start(PyObject *self, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  Floor *floor = (Floor *)self;
  Py_ssize_t bytes = 0;
  if (!PyArg_ParseTuple(arguments, "n", &bytes)) {
    return -1;
  }
  size_t unit = bytes < HUGE_PAGE / 2 ? LINE : HUGE_PAGE, padded = (bytes + unit - 1) / unit * unit;
  floor->words = aligned_alloc(unit, padded);
  if (!floor->words) {
    PyErr_NoMemory();
    return -1;
  }
#ifdef MADV_HUGEPAGE
  if (unit == HUGE_PAGE) {
    madvise(floor->words, padded, MADV_HUGEPAGE);
  }
#endif
  memset(floor->words, 0, padded);
  floor->count = bytes / sizeof *floor->words;
  return 0;
}

static void release(PyObject *self) {
  free(((Floor *)self)->words);
  Py_TYPE(self)->tp_free(self);
}

static PyTypeObject floor_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "floor.Floor",
    .tp_basicsize = sizeof(Floor),
    .tp_new = PyType_GenericNew,
    .tp_init = start,
    .tp_dealloc = release,
    .tp_as_sequence = &(PySequenceMethods){.sq_contains = contains},
    .tp_methods =
        (PyMethodDef[]){
            {"add", add, METH_O, NULL},
            {"update", update, METH_O, NULL},
            {"contains_many", contains_many, METH_O, NULL},
            {NULL, NULL, 0, NULL},
        },
};

PyMODINIT_FUNC PyInit_floor(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "floor", .m_size = -1};
  PyObject *module = PyModule_Create(&definition);
  if (module && PyModule_AddType(module, &floor_type) < 0) {
    Py_CLEAR(module);
  }
  return module;
}
