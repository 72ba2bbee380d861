"""Function copies, and the opcode tables."""

import dis
import opcode

import cpyshim
from support import TestCase, Token, define, shimtest, since


class CopyTest(TestCase):
    def test_copy_runs_the_new_code_with_the_old_attributes(self):
        def f(a: int, b=2, *, k=3) -> int:
            """The docstring."""

        f.tag, f.__module__, f.__name__, f.__qualname__ = 1, "module", "name", "Q.name"
        code = (lambda a, b, *, k: (a, b, k)).__code__
        copy = shimtest.function_copy(f, code)
        self.assertEqual(copy(1), (1, 2, 3))
        self.assertIs(copy.__code__, code)
        self.assertIs(copy.__globals__, f.__globals__)
        for name in ("name", "qualname", "module", "doc", "annotations", "dict"):
            self.assertEqual(getattr(copy, f"__{name}__"), getattr(f, f"__{name}__"), name)

    def test_copy_has_its_own_attribute_dict(self):
        f = define("def f(): pass")
        f.tag = 1
        shimtest.function_copy(f, f.__code__).tag = 2
        self.assertEqual(f.tag, 1)

    def test_builtins_are_not_looked_up_again(self):
        f = define("def f(): return marker", __builtins__={"marker": "old"})
        f.__globals__["__builtins__"] = {"marker": "new"}
        self.assertEqual(shimtest.function_copy(f, f.__code__)(), "old")

    @since(12)
    def test_copy_keeps_type_params(self):
        f = define("def f[T](a: T): pass")
        self.assertEqual(len(f.__type_params__), 1)
        self.assertEqual(shimtest.function_copy(f, f.__code__).__type_params__, f.__type_params__)

    def test_closure_is_rebuilt_by_name(self):
        a, b, c = "abc"
        f, g = (lambda: a + b + c), (lambda: c + b)
        copy = shimtest.function_copy(f, g.__code__)
        self.assertEqual(copy(), "cb")
        self.assertIs(copy.__closure__[1], f.__closure__[2])
        self.assertIsNone(shimtest.function_copy(f, (lambda: 0).__code__).__closure__)

    def test_bad_arguments_are_refused(self):
        f, g = (lambda: 0), (lambda: self)
        with self.assertRaisesRegex(ValueError, "free variable 'self'"):
            shimtest.function_copy(f, g.__code__)
        self.assertRaises(TypeError, shimtest.function_copy, len, f.__code__)
        self.assertRaises(TypeError, shimtest.function_copy, f, f)

    def test_copies_release_everything(self):
        token = Token()

        def f(a=token, *, k=token):
            return token

        f.tag = token
        watched = (token, f.__code__, f.__closure__[0], f.__defaults__, f.__kwdefaults__)
        self.assert_balanced(lambda: shimtest.function_copy(f, f.__code__), *watched)


class OpcodeTest(TestCase):
    def test_cache_counts_equal_the_opcode_module(self):
        counts = opcode._inline_cache_entries
        if not isinstance(counts, list):
            counts = [counts.get(name, 0) for name in opcode.opname[:256]]
        self.assertEqual(list(cpyshim.opcode_caches), counts[:256])

    def test_base_opcodes_equal_the_opcode_module(self):
        expected = list(range(256))
        for name, base in dis.deoptmap.items():
            expected[dis._all_opmap[name]] = opcode.opmap[base]
        self.assertEqual(list(cpyshim.opcode_bases), expected)
