import subprocess
import sys

SCRIPT = """
import sys
from beamscope.engine.models.libraries import import_libraries
import_libraries()
from beamscope.engine import Translator
print(Translator.load(device="cpu").translate("Good morning.", target="de").best.text)
print(*(name in sys.modules for name in ("torch._dynamo", "torch.distributed.tensor", "sympy", "scipy")))
import torch
weight = torch.ones(1, requires_grad=True)
weight.sum().backward()
torch.optim.SGD([weight], lr=0.25).step()  # An optimiser imports the compiler.
print(weight.item(), hasattr(torch._dynamo, "__file__"))
"""


def test_translating_imports_no_compiler_and_training_still_can(t5):
    lines = subprocess.check_output([sys.executable, "-P", "-c", SCRIPT], text=True).splitlines()
    expected = t5.translate("Good morning.", target="de").best.text
    assert lines == [expected, "False False False False", "0.75 True"]
