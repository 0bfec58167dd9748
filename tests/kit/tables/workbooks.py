"""Small workbooks, written part by part so that a test can make them odd."""

import io
import zipfile

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_REL = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_KIND = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(rows, strings="", styles=None):
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_KIND}.sheet.main+xml"/>'
        f'<Override PartName="/xl/s.xml" ContentType="{_KIND}.sharedStrings+xml"/></Types>',
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_REL}"><sheets>'
        '<sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="r1" Type="{_REL}/worksheet" Target="one.xml"/></Relationships>',
        "xl/s.xml": f'<sst xmlns="{_MAIN}">{strings}</sst>',
        "xl/one.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData></worksheet>',
    }
    if styles:
        parts["xl/styles.xml"] = f'<styleSheet xmlns="{_MAIN}">{styles}</styleSheet>'
    return zipped(parts)


def ods(tables, styles="", prologue=""):
    spaces = " ".join(
        f'xmlns:{part}="urn:oasis:names:tc:opendocument:xmlns:{part}:1.0"'
        for part in ("office", "style", "table", "text")
    )
    content = (
        f"{prologue}<office:document-content {spaces}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content})


def ods_table(*rows, name="S", style=""):
    attributes = f'table:name="{name}" table:style-name="{style}"'
    return f"<table:table {attributes}>{''.join(rows)}</table:table>"


def ods_row(*cells, times=1):
    repeated = f'table:number-rows-repeated="{times}"'
    return f"<table:table-row {repeated}>{''.join(cells)}</table:table-row>"


def ods_cell(shown="", kind="string", value=None, times=1):
    attributes = f'table:number-columns-repeated="{times}"'
    if not shown:
        return f"<table:table-cell {attributes}/>"
    attributes += f' office:value-type="{kind}"'
    if value is not None:
        prefix = f"{kind}-" if kind in ("date", "boolean") else ""
        attributes += f' office:{prefix}value="{value}"'
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


def xls(**sheets):
    """A cell is a value, or a value and its number format."""
    import xlwt

    book, data = xlwt.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.add_sheet(title)
        for line, row in enumerate(rows):
            for index, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write(line, index, cell[0], xlwt.easyxf(num_format_str=cell[1]))
                elif cell is not None:
                    sheet.write(line, index, cell)
    book.save(data)
    return data.getvalue()
