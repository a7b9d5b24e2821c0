"""Finds and checks the columns of a DataFrame that a fit or a transform reads."""

from collections import Counter

from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame, functions, types

from weald.spark._batches import Features

NUMBERS = (types.NumericType, types.BooleanType, types.NullType)
TEXT = (types.StringType, types.CharType, types.VarcharType)
TIMES = (types.DateType, types.TimestampType, types.TimestampNTZType, types.DayTimeIntervalType)


def quoted(name: str) -> Column:
    """The column of exactly this name, dots and all."""
    return functions.col("`{}`".format(name.replace("`", "``")))


def _fields(dataset: DataFrame, names: list[str], parameter: str) -> list[types.StructField]:
    """Case matters only between columns that differ in nothing else, or if Spark is told so."""
    folds = dataset.sparkSession.conf.get("spark.sql.caseSensitive") != "true"
    by_name: dict[str, list[types.StructField]] = {}
    for field in dataset.schema:
        by_name.setdefault(field.name.lower() if folds else field.name, []).append(field)
    fields = []
    for name in names:
        found = by_name.get(name.lower() if folds else name, [])
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise ValueError(f"{parameter} names {name!r}, but the dataset has {count} such column")
        fields += found
    return fields


def _refusal(parameter: str, field: types.StructField, accepted: str) -> TypeError:
    return TypeError(
        f"column {field.name!r} has the type {field.dataType.simpleString()}, but {parameter} "
        f"takes {accepted}"
    )


def number_column(dataset: DataFrame, name: str, parameter: str) -> Column:
    (field,) = _fields(dataset, [name], parameter)
    if not isinstance(field.dataType, NUMBERS):
        raise _refusal(parameter, field, "numbers; StringIndexer turns text into them")
    return quoted(name).cast("double")


def declared_classes(dataset: DataFrame, label: str) -> int | None:
    """How many classes the label's metadata says there are."""
    attribute = _fields(dataset, [label], "labelCol")[0].metadata.get("ml_attr", {})
    if attribute.get("type") == "binary":
        return 2
    count: int | None = len(attribute.get("vals", ())) or attribute.get("num_vals")
    return count


def _vector_fields(vectors: Column) -> Column:
    """A dense vector's indices are null, which makes Spark write Arrow several times slower."""
    fields = functions.unwrap_udt(vectors)
    indices = functions.coalesce(fields["indices"], functions.array().cast("array<int>"))
    return fields.withField("indices", indices)


def vector_features(dataset: DataFrame, name: str) -> tuple[list[Column], Features]:
    """As in MLlib, entries whose metadata says nominal or binary are categorical."""
    (field,) = _fields(dataset, [name], "featuresCol")
    if isinstance(field.dataType, VectorUDT):
        column = _vector_fields(quoted(name))
    elif isinstance(field.dataType, types.ArrayType) and isinstance(
        field.dataType.elementType, NUMBERS
    ):
        column = quoted(name).cast("array<double>")
    else:
        accepted = "a pyspark.ml vector or an array of numbers; list plain columns in featuresCols"
        raise _refusal("featuresCol", field, accepted)
    attributes = field.metadata.get("ml_attr", {}).get("attrs", {})
    categorical = (one["idx"] for kind in ("nominal", "binary") for one in attributes.get(kind, ()))
    return [column], Features([], sorted(categorical))


def plain_features(dataset: DataFrame, names: list[str]) -> tuple[list[Column], Features]:
    """Text is categorical unless it holds dates, and so is what the metadata calls nominal."""
    if (commonest := Counter(names).most_common(1)[0])[1] > 1:
        raise ValueError(f"featuresCols names {commonest[0]!r} more than once")
    columns: list[Column] = []
    categorical = []
    for name, field in zip(names, _fields(dataset, names, "featuresCols"), strict=True):
        if isinstance(field.dataType, TEXT):
            categorical.append(len(columns))
            columns.append(quoted(name).cast("string"))
        elif isinstance(field.dataType, types.DecimalType | types.NullType):
            columns.append(quoted(name).cast("double"))
        elif isinstance(field.dataType, NUMBERS + TIMES):
            if field.metadata.get("ml_attr", {}).get("type") == "nominal":
                categorical.append(len(columns))
            columns.append(quoted(name))
        else:
            raise _refusal("featuresCols", field, "numbers, booleans, strings, dates and durations")
    return columns, Features(list(names), categorical)
