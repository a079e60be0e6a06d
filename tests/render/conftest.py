import pytest

import cilogic
from cilogic.structures.toml_reading import read_structure
from tests.render import samples


@pytest.fixture(scope="session")
def asia():
    return cilogic.trace(cilogic.derive("asia", samples.QUERY))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Traces of each kind in which every name is awkward."""
    network = tmp_path_factory.mktemp("awkward") / "net.cil"
    network.write_text(samples.awkward_script(), encoding="utf-8")
    names = list(map(samples.quoted, samples.AWKWARD))
    return {
        "network": cilogic.trace(cilogic.derive(network, f'P({names[0]}="<5%" | {names[-1]}="=x_1")')),
        "script": cilogic.trace(text=samples.awkward_theorems()),
        "countermodel": cilogic.trace(cilogic.prove(f"P({' & '.join(names[:5])}) < 0.5")),
        "structure": cilogic.trace(read_structure(samples.awkward_structure())),
    }
