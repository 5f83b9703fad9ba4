openapi: 3.0.3
info: {title: Orders, version: 1.0}
paths:
  /orders/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      summary: Read an order at the café
      x-risk: low
      parameters:
        - {name: country, in: query, schema: {enum: [SE, NO, 2027-01-31, 12:30]}}
        - {name: Authorization, in: header, required: true, schema: {type: string}}
    post:
      operationId: orders.refund
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Refund"}
    delete:
      requestBody:
        content:
          application/json:
            schema: {$ref: "other.yaml#/Reason"}
components:
  parameters:
    Id: {name: id, in: path, schema: {type: integer}}
  schemas:
    Refund:
      type: object
      required: [amount, paid_at]
      properties:
        paid_at: {type: string, readOnly: true}
        amount: &money {type: number, multipleOf: 0.01, minimum: 0, exclusiveMinimum: true}
        fee: {<<: *money, nullable: true}
        part: {$ref: "#/components/schemas/Part"}
    Part:
      type: object
      properties:
        parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
