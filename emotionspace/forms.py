from django import forms

from surveys.forms.fields import Plain

from .extractors import FEATURES
from .stats.solution import METHODS, ROTATIONS


class AnalysisForm(Plain, forms.Form):
    factors = forms.IntegerField(
        required=False, min_value=1, max_value=200, widget=forms.NumberInput({"placeholder": "Automatic"})
    )
    method = forms.ChoiceField(choices={key: name.capitalize() for key, name in METHODS.items()}, initial="minres")
    rotation = forms.ChoiceField(choices={key: key.capitalize() for key in ROTATIONS}, initial="varimax")


class AnnotationForm(Plain, forms.Form):
    features = forms.ChoiceField(choices=[(name, name) for name in FEATURES])


class MarginForm(Plain, forms.Form):
    margin = forms.FloatField(
        label="95% margin, ±", min_value=1e-6, max_value=1e9, widget=forms.NumberInput({"step": "any"})
    )


class ComparisonForm(Plain, forms.Form):
    attribute = forms.CharField(max_length=500)
    first = forms.CharField(max_length=2000)
    second = forms.CharField(max_length=2000)
