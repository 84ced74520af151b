"""What LaTeX's commands stand for. Names are without their backslash."""

from __future__ import annotations


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2]))


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


LETTERS = _table(
    """alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι
    kappa κ lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ
    phi ϕ varphi φ chi χ psi ψ omega ω ell ℓ hbar ℏ imath ı jmath ȷ"""
)
UPRIGHT = _table(
    """Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
    infty ∞ partial ∂ nabla ∇ emptyset ∅ varnothing ∅ aleph ℵ Re ℜ Im ℑ forall ∀ exists ∃ nexists ∄
    neg ¬ lnot ¬ angle ∠ measuredangle ∡ triangle △ bigtriangleup △ square □ Box □ blacksquare ■
    diamond ⋄ Diamond ◇ bigcirc ◯ bigstar ★ checkmark ✓ dagger † top ⊤ bot ⊥ prime ′ degree °
    textdegree ° ldots … dots … dotsc … dotsb ⋯ cdots ⋯ vdots ⋮ ddots ⋱ pounds £ euro € yen ¥
    textdollar $ cent ¢ textcent ¢ permil ‰ AA Å S § spadesuit ♠ heartsuit ♡ diamondsuit ♢
    clubsuit ♣ $ $ % % # # & & _ _"""
)
OPERATORS = _table(
    """times × div ÷ cdot ⋅ cdotp ⋅ pm ± mp ∓ ast ∗ star ⋆ circ ∘ bullet ∙ oplus ⊕ ominus ⊖
    otimes ⊗ odot ⊙ cap ∩ cup ∪ setminus ∖ backslash ∖ wedge ∧ land ∧ vee ∨ lor ∨"""
)
RELATIONS = _table(
    """le ≤ leq ≤ leqslant ≤ leqq ≦ ge ≥ geq ≥ geqslant ≥ geqq ≧ ne ≠ neq ≠ lt < gt > ll ≪ gg ≫
    nleq ≰ ngeq ≱ nless ≮ ngtr ≯ lesssim ≲ gtrsim ≳ prec ≺ succ ≻ preceq ⪯ succeq ⪰ approx ≈ sim ∼
    simeq ≃ cong ≅ ncong ≇ equiv ≡ doteq ≐ fallingdotseq ≒ triangleq ≜ coloneqq ≔ propto ∝ in ∈
    notin ∉ ni ∋ subset ⊂ subseteq ⊆ subsetneq ⊊ nsubseteq ⊈ supset ⊃ supseteq ⊇ mid ∣ nmid ∤
    parallel ∥ nparallel ∦ perp ⟂ vdash ⊢ models ⊨ colon : therefore ∴ because ∵ to → rightarrow →
    gets ← leftarrow ← leftrightarrow ↔ Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔ implies ⟹
    impliedby ⟸ iff ⟺ longrightarrow ⟶ longleftarrow ⟵ longleftrightarrow ⟷ Longrightarrow ⟹
    Longleftarrow ⟸ Longleftrightarrow ⟺ mapsto ↦ longmapsto ⟼ hookrightarrow ↪ uparrow ↑
    downarrow ↓ nearrow ↗ searrow ↘ rightleftharpoons ⇌ rightleftarrows ⇄"""
)
OPENING = _table("{ { lbrace { lbrack [ langle ⟨ lfloor ⌊ lceil ⌈ lvert | lVert ‖")
CLOSING = _table("} } rbrace } rbrack ] rangle ⟩ rfloor ⌋ rceil ⌉ rvert | rVert ‖")
BARS = _table("vert | Vert ‖ | ‖")
SUMS = _table("sum ∑ prod ∏ coprod ∐ bigcup ⋃ bigcap ⋂ bigoplus ⨁ bigotimes ⨂ bigvee ⋁ bigwedge ⋀")
INTEGRALS = _table("int ∫ iint ∬ iiint ∭ oint ∮")
FUNCTIONS = _names(
    """sin cos tan cot sec csc arcsin arccos arctan arccot sinh cosh tanh coth log ln lg exp gcd lcm
    det dim ker deg arg hom Pr"""
)
LIMITS = _names("lim limsup liminf max min sup inf argmax argmin")

ACCENTS = _table("hat ^ tilde ~ bar ¯ vec → dot ˙ ddot ¨ check ˇ")
WIDE_ACCENTS = _table(
    "widehat ^ widetilde ~ overrightarrow → overleftarrow ← overleftrightarrow ↔ overarc ⌒"
)
# Drawn by the style sheet, as browsers have no common element for them.
ENCLOSURES = _table(
    """boxed boxed fbox boxed framebox boxed overline overline underline underline
    cancel cancel bcancel cancel xcancel cancel"""
)
FRACTIONS = {"frac": None, "dfrac": "true", "cfrac": "true", "tfrac": "false"}  # displaystyle
BINOMIALS = _names("binom dbinom tbinom")
TEXTS = _names("text textrm textnormal textup textsf texttt mbox hbox textbf textit emph")
UPRIGHT_FONTS = _names("mathrm mathsf mathtt operatorname mathbf")
BOLD = _names("mathbf textbf boldsymbol bm")
ALPHABETS = _table("mathbb DOUBLE-STRUCK mathcal SCRIPT mathscr SCRIPT mathfrak FRAKTUR")
GROUPS = _names("mathit mathop mathrel mathbin mathord mathnormal boldsymbol bm")

SPACES = {",": "0.17em", ":": "0.22em", ";": "0.28em", " ": "0.3em", "quad": "1em", "qquad": "2em"}
SPACES.update(thinspace="0.17em", enspace="0.5em", space="0.3em", hfill="1em")
# These change only how a formula looks, so it says the same without them.
IGNORED = _names(
    """! displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak rm bf it tiny
    small footnotesize normalsize large Large LARGE huge Huge strut mathstrut"""
)
IGNORED_WITH_ARGUMENT = _names("color textcolor label vspace vphantom")
SIZES = frozenset(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm"))

# Each environment's class in the style sheet, and its brackets.
ENVIRONMENTS = {
    **dict.fromkeys(_names("align aligned alignat split eqnarray flalign"), ("aligned", "", "")),
    **dict.fromkeys(_names("equation gather gathered multline displaymath"), ("lines", "", "")),
    **dict.fromkeys(_names("cases dcases"), ("cases", "{", "")),
    **dict.fromkeys(_names("matrix smallmatrix"), ("matrix", "", "")),
    "array": ("array", "", ""),
    "pmatrix": ("matrix", "(", ")"),
    "bmatrix": ("matrix", "[", "]"),
    "Bmatrix": ("matrix", "{", "}"),
    "vmatrix": ("matrix", "|", "|"),
    "Vmatrix": ("matrix", "‖", "‖"),
}
