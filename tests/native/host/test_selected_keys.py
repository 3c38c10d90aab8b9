import pytest

from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.source.template_keys import TemplateKeys

KEYS = """ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(mode, 2, 1, 5, 6, 7));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(mode, 1, 5, 7, STRAY)));"""


def test_a_selected_name_that_nothing_defines_is_no_key():
    assert list(TemplateKeys(KEYS, None).keys()) == [0, 2]


def test_a_selected_constant_must_be_a_macro():
    with pytest.raises(DoesNotCompile, match="lists STRAY"):
        TemplateKeys(f"constexpr int STRAY = 6;\n{KEYS}", None)
