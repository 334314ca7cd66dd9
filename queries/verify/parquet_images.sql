-- One row per image of a Hugging Face image data set: the encoded image and its label.
select
    struct_extract(columns('^(img|image)$'), 'bytes'),
    columns('^(label|fine_label)$')
from read_parquet($paths)
